package dev.plumbline.cli.report;

import dev.plumbline.cli.render.Columns;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Marks on two linear axes that start at zero, in the units of the SVG that shows them. */
record Chart(
    Axis across, Axis up, int height, List<Mark> marks, List<Label> labels, List<Key> legend) {
  static final int WIDTH = 960;
  private static final int LEFT = 110;
  private static final int RIGHT = 40;
  private static final int TOP = 14;
  private static final int BOTTOM = 44;

  /** From 0 to {@code end}, with a grid line at each {@code step} unless that is 0. */
  record Axis(String title, double end, double step, DoubleFunction<String> spelling) {
    private static final long[] ROUND_TIMES = {
      1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400
    };

    static Axis ofNumbers(String title, double most, double smallestStep) {
      double power = Math.pow(10, Math.floor(Math.log10(Math.max(most / 5, smallestStep))));
      double step =
          DoubleStream.of(1, 2, 5, 10)
              .map(factor -> factor * power)
              .filter(each -> most / each <= 5)
              .findFirst()
              .orElseThrow();
      return new Axis(title, step * Math.max(1, Math.ceil(most / step)), step, Columns::rounded);
    }

    static Axis ofTime(double seconds) {
      return ofTime("time since submission", seconds);
    }

    static Axis ofTime(String title, double seconds) {
      long step =
          LongStream.of(ROUND_TIMES)
              .filter(each -> seconds / each <= 8)
              .findFirst()
              .orElse((long) Math.ceil(seconds / 8 / 86_400) * 86_400);
      return new Axis(
          title, Math.max(1, seconds), (double) step, value -> Words.duration(Math.round(value)));
    }

    static Axis ofLanes(int lanes) {
      return new Axis("", lanes, 0, _ -> "");
    }

    DoubleStream ticks() {
      return step == 0
          ? DoubleStream.empty()
          : IntStream.rangeClosed(0, (int) (end / step + 1e-9)).mapToDouble(i -> i * step);
    }
  }

  /** A rectangle, or a dot if its corners are rounded. {@code title} is the tooltip. */
  record Mark(
      String style, double x, double y, double width, double height, double radius, String title) {}

  record Label(String style, double x, double y, String text) {}

  record Key(String style, String text) {}

  static Chart of(Axis across, Axis up, int plotHeight, Key... legend) {
    Chart chart =
        new Chart(
            across,
            up,
            TOP + plotHeight + BOTTOM,
            new ArrayList<>(),
            new ArrayList<>(),
            List.of(legend));
    across
        .ticks()
        .forEach(tick -> {
          chart.marks.add(new Mark("grid", chart.x(tick), TOP, 1, plotHeight, 0, ""));
          chart.labels.add(
              new Label("middle", chart.x(tick), chart.y(0) + 18, across.spelling.apply(tick)));
        });
    up.ticks()
        .forEach(tick -> {
          chart.marks.add(new Mark("grid", LEFT, chart.y(tick), WIDTH - LEFT - RIGHT, 1, 0, ""));
          chart.name(tick, up.spelling.apply(tick));
        });
    chart.labels.add(new Label("middle", chart.x(across.end / 2), chart.height - 4, across.title));
    chart.labels.add(new Label("start", 0, TOP + 4, up.title));
    return chart;
  }

  /** Draws a box, with a minimum size so that it is always visible. */
  void box(String style, double left, double right, double bottom, double top, String title) {
    marks.add(
        new Mark(
            style,
            x(left),
            y(top),
            Math.max(1.5, tenths(x(right) - x(left))),
            Math.max(1.5, tenths(y(bottom) - y(top))),
            0,
            title));
  }

  void dot(String style, double right, double above, String title) {
    marks.add(new Mark(style, x(right) - 6, y(above) - 6, 12, 12, 6, title));
  }

  /** Draws a label beside a point, and moves it up if it would overlap another label. */
  void annotate(double right, double above, String text) {
    boolean isLeftward = right > across.end * 0.7;
    double x = x(right) + (isLeftward ? -12 : 12);
    double y =
        DoubleStream.iterate(y(above) + 4, each -> each - 14)
            .filter(each ->
                labels.stream()
                    .noneMatch(other ->
                        other.style.startsWith("note")
                            && Math.abs(other.x - x) < 140
                            && Math.abs(other.y - each) < 14))
            .findFirst()
            .orElseThrow();
    labels.add(new Label(isLeftward ? "note end" : "note start", x, y, text));
  }

  /** Draws a label in the left margin. */
  void name(double above, String text) {
    labels.add(new Label("end", LEFT - 8, y(above) + 4, text));
  }

  private double x(double value) {
    return tenths(LEFT + value / across.end * (WIDTH - LEFT - RIGHT));
  }

  private double y(double value) {
    return tenths(height - BOTTOM - value / up.end * (height - TOP - BOTTOM));
  }

  private static double tenths(double value) {
    return Math.round(value * 10) / 10.0;
  }
}
