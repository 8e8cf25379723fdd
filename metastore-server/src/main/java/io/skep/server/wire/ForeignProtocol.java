package io.skep.server.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * What a misconfigured client speaks instead of plain Thrift.
 *
 * @param mismatch for the log
 * @param refusal bytes that tell such a client why, where its protocol has a way
 */
record ForeignProtocol(String mismatch, ByteBuffer refusal) {
  private static final Pattern HTTP_METHOD =
      Pattern.compile("GET |PUT |POST |HEAD |PRI |PATCH|DELET|OPTIO|CONNE");
  private static final byte TLS_HANDSHAKE = 0x16;
  private static final byte SASL_START = 1;
  private static final byte SASL_BAD = 3;

  static ForeignProtocol identify(byte[] opening) {
    if (HTTP_METHOD.matcher(new String(opening, US_ASCII)).lookingAt()) {
      String response =
          """
          HTTP/1.1 400 Bad Request\r
          Content-Type: text/plain\r
          Connection: close\r
          \r
          This is Skep's Thrift port. HTTP has a port of its own.
          """;
      return new ForeignProtocol("it speaks HTTP, and this is the Thrift port", ascii(response));
    }
    if (isTls(opening)) {
      return new ForeignProtocol(
          "it speaks TLS, and this port is plain Thrift (metastore.use.SSL must be false)",
          ascii(""));
    }
    if (opening[0] == SASL_START && (opening[1] | opening[2] | opening[3]) == 0) {
      String advice = "this port is plain Thrift (metastore.sasl.enabled must be false)";
      ByteBuffer refusal = ByteBuffer.allocate(1 + Integer.BYTES + advice.length());
      refusal.put(SASL_BAD).putInt(advice.length()).put(ascii(advice)).flip();
      return new ForeignProtocol("it speaks SASL, and " + advice, refusal);
    }
    return new ForeignProtocol(
        "its first bytes, %s, are not Thrift's binary or compact protocol"
            .formatted(HexFormat.ofDelimiter(" ").formatHex(opening)),
        ascii(""));
  }

  static boolean isTls(byte[] opening) {
    return opening[0] == TLS_HANDSHAKE && opening[1] == 3;
  }

  private static ByteBuffer ascii(String text) {
    return US_ASCII.encode(text);
  }
}
