/** Plumbline's pure core. The manual's page on formats lists the names that are its API. */
module dev.plumbline {
  requires transitive org.jspecify;
  requires com.carrotsearch.hppc;
  requires com.dynatrace.hash4j;
  requires org.yaml.snakeyaml;
  requires tools.jackson.core;

  exports dev.plumbline.compiler;
  exports dev.plumbline.config;
  exports dev.plumbline.contracts;
  exports dev.plumbline.diagnostics;
  exports dev.plumbline.document;
  exports dev.plumbline.joins;
  exports dev.plumbline.lock;
  exports dev.plumbline.plan;
  exports dev.plumbline.state;
}
