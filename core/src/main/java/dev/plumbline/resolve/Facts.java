package dev.plumbline.resolve;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.lock.Pin;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a plan takes from the lock.
 *
 * @param servers one for each deployment
 */
public record Facts(
    String packageVersion,
    Located<ArtifactReference> runtimeBundle,
    @Nullable Located<AbsolutePath> schedulerBinPath,
    Located<ClientRuntime> clientRuntime,
    List<Server> servers,
    List<Located<HostedProvider>> providers,
    @Nullable Located<Map<String, Pin>> pins) {

  /** What runs one deployment's servers: an image, or else a program on the node. */
  public record Server(@Nullable Located<LockedImage> image, @Nullable AbsolutePath executable) {}
}
