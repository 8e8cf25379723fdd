/**
 * Runs COPY INTO and UNDO LOAD, each exactly once.
 *
 * <h2>The path of a load</h2>
 *
 * <ol>
 *   <li>{@code Loads} checks the statement and adds it to the {@code LoadStore}.
 *   <li>{@code LoadWorker} runs one {@code LoadAttempt} at it, under the queue's lease.
 *   <li>{@code CopyExecution} makes a {@code LoadPlan}: the files that the table's history lacks.
 *   <li>{@code LoadPipeline} turns them into data files, with a {@code FileScan} for each.
 *   <li>{@code LoadCommit} publishes the snapshot, the history and the result in one transaction.
 * </ol>
 *
 * <h2>Which failure is retried where</h2>
 *
 * <p>The cheapest retry comes first. Each layer retries only its own kind of failure, and one that
 * gives up fails the load. So does any failure that is not listed, such as of storage.
 *
 * <ol>
 *   <li>A deadlock, a race for a key or a dead connection: {@code Postgres} repeats the
 *       transaction, 20 times in all.
 *   <li>A commit while the history is being brought up to date: {@code CurrentVersion} looks again,
 *       50 times.
 *   <li>A commit just before the load's own: {@code Commits} queues for the table's lock and builds
 *       the snapshot again from the same data files, 25 times.
 *   <li>An engine's turn at the table: {@code SnapshotCommit} waits for it to end, and commits
 *       again.
 *   <li>A file that is to be skipped after some of its rows were written: {@code LoadPipeline}
 *       reads the others again. Each round has fewer files.
 *   <li>A change of the schema, the constraints or the line of snapshots ({@code
 *       OvertakenException}): {@code CopyExecution} plans and reads again, 5 times. A concurrent
 *       load of the same files or keys does not count, since it leaves fewer to load.
 *   <li>A slow store that has its share of the workers already: {@code LoadWorker} queues the load
 *       again, as often as it takes.
 *   <li>A lost replica, or a commit whose outcome is unknown: {@code JobQueue} starts a new attempt
 *       on any replica, 3 times. A replica that stops in good order does not count.
 * </ol>
 */
@NullMarked
package io.skep.copy.job;

import org.jspecify.annotations.NullMarked;
