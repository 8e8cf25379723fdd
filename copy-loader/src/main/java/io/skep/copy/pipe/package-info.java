/**
 * Pipes, which load the files that arrive in a folder.
 *
 * <p>A pipe is an item of a job queue, and each attempt at it is one {@code Poll}. That has a
 * {@code FolderScan} note the files that the table's history lacks, and queues a batch of those
 * that have settled as an ordinary load. A later poll reads how the load went. Only the table's
 * history keeps a file from being loaded twice, so a pipe's own notes may be lost or stale without
 * harm to that.
 */
@NullMarked
package io.skep.copy.pipe;

import org.jspecify.annotations.NullMarked;
