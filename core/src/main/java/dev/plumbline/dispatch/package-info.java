/**
 * Making one shard: which records the worker gets, which are tried again, which are rejected, and
 * when the shard has failed.
 */
@NullMarked
package dev.plumbline.dispatch;

import org.jspecify.annotations.NullMarked;
