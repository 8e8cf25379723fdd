/** Lists the catalogue. Only InformationSchemaCatalog and SearchQuery are for other programs. */
@NullMarked
package io.skep.infoschema.catalog;

import org.jspecify.annotations.NullMarked;
