package io.skep.infoschema.catalog;

/** The name that a page starts after. Parts that a listing does not have are empty. */
public record Position(String catalog, String schema, String table) {
  public static final Position START = new Position("", "", "");
}
