package dev.plumbline.runner.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.document.Canonical;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.preview.PreviewReply;
import dev.plumbline.preview.PreviewRequest;
import dev.plumbline.preview.PreviewServers;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The folder of one preview job. Commands talk to the job through it, since a login node often
 * cannot reach a compute node's ports. Each request has a folder of its own, which its sender
 * deletes.
 */
public record PreviewFolder(Path root) {
  private static final RelativePath SERVERS = new RelativePath(PreviewServers.FILE);
  private static final String REQUESTS = "requests";

  /** Those of the jobs that have been submitted. */
  public static List<PreviewFolder> in(Workspace workspace) {
    return entries(Path.of(workspace.previews().text())).stream()
        .map(PreviewFolder::new)
        .filter(folder -> folder.servers().isPresent())
        .toList();
  }

  public static PreviewFolder create(Workspace workspace) throws RunnerException {
    PreviewFolder folder =
        new PreviewFolder(Path.of(workspace.previews().text(), "preview-" + shortId()));
    try {
      Folders.make(Path.of(workspace.previews().text()));
    } catch (IOException failure) {
      throw RunnerException.unwritable(folder.root, failure);
    }
    folder.records().store().makeFolder(new RelativePath(RunFolder.LOGS));
    return folder;
  }

  public AbsolutePath path() {
    return new AbsolutePath(root.toString());
  }

  public Path logs() {
    return root.resolve(RunFolder.LOGS);
  }

  public Optional<PreviewServers> servers() {
    return records().advisory(PreviewServers.FORMAT, SERVERS);
  }

  public void write(PreviewServers servers) throws RunnerException {
    records().replace(PreviewServers.FORMAT, SERVERS, servers);
  }

  public void writeJob(ResolvedPlan plan, String script) throws RunnerException {
    writePlan(records(), plan);
    records().store().create(new RelativePath(RunFolder.JOB_SCRIPT), script.getBytes(UTF_8));
  }

  public Request post(ResolvedPlan plan, PreviewRequest request) throws RunnerException {
    Request posted =
        new Request(root.resolve(REQUESTS).resolve(System.currentTimeMillis() + "-" + shortId()));
    writePlan(posted.records(), plan);
    posted.records().create(PreviewRequest.FORMAT, new RelativePath(PreviewRequest.FILE), request);
    return posted;
  }

  /** The oldest request without a reply. */
  public Optional<Request> next() {
    return entries(root.resolve(REQUESTS)).stream()
        .map(Request::new)
        .filter(Request::isOpen)
        .findFirst();
  }

  public Records records() {
    return new Records(DiskStore.at(root));
  }

  /** One request, with its plan, its work and its reply. */
  public record Request(Path root) {
    public boolean isOpen() {
      // A folder is listed, since NFS may remember for a minute that a file was absent.
      List<Path> files = entries(root);
      return files.contains(root.resolve(PreviewRequest.FILE))
          && !files.contains(root.resolve(PreviewReply.FILE));
    }

    public PreviewRequest read() throws RunnerException {
      return records()
          .require(PreviewRequest.FORMAT, new RelativePath(PreviewRequest.FILE))
          .value();
    }

    public Optional<PreviewReply> reply() throws RunnerException {
      return isOpen()
          ? Optional.empty()
          : records().value(PreviewReply.FORMAT, new RelativePath(PreviewReply.FILE));
    }

    public void answer(PreviewReply reply) throws RunnerException {
      records().create(PreviewReply.FORMAT, new RelativePath(PreviewReply.FILE), reply);
    }

    public AbsolutePath resolve(String name) {
      return new AbsolutePath(root.resolve(name).toString());
    }

    private Records records() {
      return new Records(DiskStore.at(root));
    }
  }

  private static void writePlan(Records records, ResolvedPlan plan) throws RunnerException {
    records
        .store()
        .create(
            new RelativePath(RunFolder.PLAN),
            Canonical.PRETTY.bytes(ResolvedPlan.SHAPE.write(plan)));
  }

  private static List<Path> entries(Path folder) {
    try {
      return Folders.list(folder);
    } catch (IOException _) {
      return List.of();
    }
  }

  private static String shortId() {
    return UUID.randomUUID().toString().substring(0, 8);
  }
}
