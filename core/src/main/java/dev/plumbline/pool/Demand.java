package dev.plumbline.pool;

/**
 * What one model is asked.
 *
 * @param requests those that are open or wait to be sent
 * @param answers since the last demand
 * @param use how full its servers are, from 0 to 1
 * @param isFull whether only its servers hold it back
 */
public record Demand(long requests, long answers, double use, boolean isFull) {
  static final Demand NONE = new Demand(0, 0, 0, false);
}
