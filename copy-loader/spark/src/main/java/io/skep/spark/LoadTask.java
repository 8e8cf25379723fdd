package io.skep.spark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map.Entry;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Calls Skep's loader in a class loader of its own, since Spark has other versions of its
 * libraries.
 */
@SuppressWarnings("serial") // The list is an ArrayList.
final class LoadTask implements VoidFunction<byte[]> {
  private static final long serialVersionUID = 1;
  private static @Nullable Method entry;

  private final List<String> jars;
  private final String taskClass;
  private final Broadcast<byte[]> job;
  private final CollectionAccumulator<Entry<Integer, byte[]>> reports;

  LoadTask(
      List<String> jars,
      String taskClass,
      Broadcast<byte[]> job,
      CollectionAccumulator<Entry<Integer, byte[]>> reports) {
    this.jars = new ArrayList<>(jars);
    this.taskClass = taskClass;
    this.job = job;
    this.reports = reports;
  }

  @Override
  public void call(byte[] task) throws IOException, ReflectiveOperationException {
    TaskContext context = TaskContext.get();
    // Spark needs its own class loader to fetch this.
    byte[] shared = job.value();
    Method run = entry(jars, taskClass);
    BooleanSupplier killed = context::isInterrupted;
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(run.getDeclaringClass().getClassLoader());
    try {
      byte[] report =
          (byte[]) run.invoke(null, shared, task, context.attemptNumber(), context.cpus(), killed);
      reports.add(new AbstractMap.SimpleEntry<>(context.partitionId(), report));
    } catch (InvocationTargetException e) {
      // The driver has no class for the cause.
      requireNonNull(e.getCause()).printStackTrace(System.err);
      throw new IOException(requireNonNullElse(e.getCause().getMessage(), e.getCause().toString()));
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private static synchronized Method entry(List<String> jars, String taskClass)
      throws IOException, ReflectiveOperationException {
    if (entry == null) {
      URL[] urls = new URL[jars.size()];
      for (int i = 0; i < urls.length; i++) {
        urls[i] = Path.of(SparkFiles.get(jars.get(i))).toUri().toURL();
      }
      entry =
          new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())
              .loadClass(taskClass)
              .getMethod(
                  "run", byte[].class, byte[].class, int.class, int.class, BooleanSupplier.class);
    }
    return entry;
  }
}
