package dev.plumbline.cli.render;

import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws which replica has each GPU of a job: {@code B1} is replica 1 of the second deployment. */
final class GpuMap {
  private static final int MAX_NODES = 8;
  private static final int MAX_GPUS = 16;
  private static final String IDLE = ".";
  private static final String MORE = "...";

  private GpuMap() {}

  /** A, B, ... Z, AA, AB. */
  static String letter(int deployment) {
    return (deployment < 26 ? "" : letter(deployment / 26 - 1)) + (char) ('A' + deployment % 26);
  }

  static List<String> lines(ResolvedPlan plan) {
    int gpus = plan.resolvedGpusPerNode();
    int columns = Math.clamp(gpus, 1, MAX_GPUS);
    int nodes = plan.nodeCount();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        row(
            gpus == 0 ? "" : "GPU",
            IntStream.range(0, columns)
                .mapToObj(gpu -> gpus == 0 ? "CPU" : Integer.toString(gpu))
                .toList()));
    if (gpus > columns) {
      rows.getFirst().add(MORE);
    }
    for (int node = 0; node < nodes; node++) {
      if (nodes > MAX_NODES && node == MAX_NODES - 2) {
        rows.add(List.of(MORE));
        node = nodes - 1;
      }
      rows.add(row("node " + node, cells(plan, node, columns)));
    }
    int labelWidth = rows.getLast().getFirst().length() + 2;
    int cellWidth =
        rows.stream().flatMap(row -> row.stream().skip(1)).mapToInt(String::length).max().orElse(0)
            + 1;
    return rows.stream()
        .map(row ->
            Columns.pad(row.getFirst(), labelWidth)
                + row.stream()
                    .skip(1)
                    .map(cell -> Columns.pad(cell, cellWidth))
                    .collect(Collectors.joining()))
        .map(String::stripTrailing)
        .toList();
  }

  private static List<String> row(String label, List<String> cells) {
    List<String> row = new ArrayList<>(List.of(label));
    row.addAll(cells);
    return row;
  }

  private static List<String> cells(ResolvedPlan plan, int node, int columns) {
    List<String> cells = new ArrayList<>(Collections.nCopies(columns, IDLE));
    for (int d = 0; d < plan.deployments().size(); d++) {
      for (ResolvedDeployment.Replica replica : plan.deployments().get(d).firstReplicasOn(node)) {
        int end = Math.min(columns, replica.firstGpu() + Math.max(1, replica.gpus()));
        for (int gpu = replica.firstGpu(); gpu < end; gpu++) {
          cells.set(gpu, sharing(cells.get(gpu), letter(d) + replica.index()));
        }
      }
    }
    return cells;
  }

  private static String sharing(String cell, String replica) {
    if (cell.equals(IDLE)) {
      return replica;
    }
    return cell.contains("+") ? cell.replaceFirst("\\+.*", "+" + MORE) : cell + "+" + replica;
  }
}
