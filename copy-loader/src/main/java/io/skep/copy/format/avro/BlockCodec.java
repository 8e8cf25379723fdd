package io.skep.copy.format.avro;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.Compression;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Names;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.commons.lang3.EnumUtils;
import org.xerial.snappy.Snappy;

/** Unpacks a block as a stream. Avro's own codecs would unpack it whole, with no reservation. */
enum BlockCodec {
  NULL,
  DEFLATE,
  SNAPPY,
  ZSTANDARD,
  BZIP2,
  XZ;

  static BlockCodec named(String name) {
    BlockCodec codec = EnumUtils.getEnumIgnoreCase(BlockCodec.class, name);
    if (codec == null) {
      throw new BadFileException(
          "it is compressed with " + Names.abbreviate(name) + ", which Skep does not read");
    }
    return codec;
  }

  InputStream open(byte[] block) throws IOException {
    InputStream packed = new ByteArrayInputStream(block);
    return switch (this) {
      case NULL -> packed;
      case DEFLATE -> Compression.rawDeflate(packed);
      case SNAPPY -> snappy(block);
      case ZSTANDARD -> new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE);
      case BZIP2, XZ -> Compression.library().createCompressorInputStream(name(), packed);
    };
  }

  /** A checksum of the unpacked bytes follows the packed ones. */
  private static InputStream snappy(byte[] block) throws IOException {
    int length = block.length - Integer.BYTES;
    if (length <= 0 || !Snappy.isValidCompressedBuffer(block, 0, length)) {
      throw AvroContainer.damagedBlock();
    }
    int size = Snappy.uncompressedLength(block, 0, length);
    if (size < 0 || size > AvroReader.MAX_BLOCK_BYTES) {
      throw AvroReader.largeBlock();
    }
    Reservation.current().cover(size);
    byte[] plain = new byte[size];
    Snappy.uncompress(block, 0, length, plain, 0);
    CRC32 checksum = new CRC32();
    checksum.update(plain);
    if ((int) checksum.getValue() != ByteBuffer.wrap(block).getInt(length)) {
      throw AvroContainer.damagedBlock();
    }
    return new ByteArrayInputStream(plain);
  }
}
