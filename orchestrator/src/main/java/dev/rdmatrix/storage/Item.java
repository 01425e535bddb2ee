package dev.rdmatrix.storage;

import java.time.Instant;
import java.util.function.BooleanSupplier;

/**
 * One thing that rdmatrix made.
 *
 * @param used when a run last needed it
 * @param removal says false when a container has it
 */
public record Item(String name, long bytes, Instant used, BooleanSupplier removal) {}
