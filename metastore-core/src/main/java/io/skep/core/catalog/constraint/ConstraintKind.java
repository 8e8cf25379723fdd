package io.skep.core.catalog.constraint;

/** In the order that they are added: a foreign key may point at a key from the same call. */
public enum ConstraintKind {
  PRIMARY_KEY("pk"),
  UNIQUE("uk"),
  NOT_NULL("nn"),
  DEFAULT("dc"),
  CHECK("dc"),
  FOREIGN_KEY("fk");

  /** Starts a generated name. */
  final String namePrefix;

  ConstraintKind(String namePrefix) {
    this.namePrefix = namePrefix;
  }

  /** As SQL writes it. */
  public String label() {
    return name().replace('_', ' ');
  }

  /** Whether it is a primary, unique or foreign key. */
  public boolean isComposite() {
    return isKey() || this == FOREIGN_KEY;
  }

  /** Whether a foreign key may point at it. */
  public boolean isKey() {
    return this == PRIMARY_KEY || this == UNIQUE;
  }
}
