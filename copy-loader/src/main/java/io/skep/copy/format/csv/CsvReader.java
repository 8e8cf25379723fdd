package io.skep.copy.format.csv;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.NumberSpellings;
import io.skep.copy.convert.TextConverter;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.TextInput;
import io.skep.copy.format.csv.Sample.Line;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One CSV file, whose chunks are read on any number of threads. */
public final class CsvReader implements FormatReader {
  /** So many fields, and their text, stay in the nearest cache from one column to the next. */
  private static final int BLOCK_CELLS = 2_048;

  static final Set<TypeID> NUMBERS =
      EnumSet.of(TypeID.INTEGER, TypeID.LONG, TypeID.DECIMAL, TypeID.FLOAT, TypeID.DOUBLE);

  private static final Set<TypeID> TIMES =
      EnumSet.of(TypeID.DATE, TypeID.TIME, TypeID.TIMESTAMP, TypeID.TIMESTAMP_NANO);

  private final Dialect dialect;
  private final int width;
  private final List<CsvColumn> columns;
  private final Rows rows;
  private final @Nullable Chunk headerLine;
  private final boolean surveys;
  private final FooterLines footer;
  private final Supplier<Batch> batches;
  private InputStream source;
  private Chunker chunker;

  /**
   * Reads as far as the header.
   *
   * @param tabsLikely decides only where the file itself does not
   */
  public CsvReader(InputStream text, ReadRequest asked, boolean tabsLikely) throws IOException {
    CopyOptions options = asked.options();
    this.footer = new FooterLines(options, asked.notes());
    this.batches = asked::newBatch;
    InputStream utf8 = footer.cut(text);
    Sample sample =
        Sample.read(
            utf8,
            Long.parseLong(options.text(Option.SKIP_LINES).orElse("0")),
            new Dialect(",", options).terminator);
    boolean header = options.flag(Option.EXTRACT_HEADER);
    ReadRequest request = asked;
    Layout layout = Layout.detect(sample, header ? request : request.starOnly(), tabsLikely);
    if (header && options.text(Option.TRIM_SPACE).isEmpty() && layout.isSpaced(sample)) {
      asked.notes().add("Trimmed fields, since a space follows every delimiter.");
      request = asked.withOptions(options.with(Option.TRIM_SPACE, "true"));
      layout = Layout.detect(sample, request, tabsLikely);
    }
    Evidence evidence = request.evidence();
    boolean byTable = !header && !request.selected() && evidence == null;
    if (layout.first() == null && !byTable) {
      sample.requireWhole(layout.dialect());
    }
    RowShape shape =
        byTable
            ? RowShape.byPosition(sample, layout, request.starOnly())
            : RowShape.of(sample, layout);
    int[] fields =
        evidence != null
            ? new int[0]
            : byTable
                ? request.matchByPosition(shape.columns())
                : match(request, sample, layout, shape);
    Set<Integer> numberFields =
        evidence == null
            ? fieldsOf(NUMBERS, request, fields)
            : UnknownLayout.numberFields(sample, layout);
    Set<Integer> digitFields = new HashSet<>(numberFields);
    digitFields.addAll(fieldsOf(TIMES, request, fields));
    this.source = utf8;
    this.surveys = evidence != null;
    this.dialect = layout.dialect();
    this.width = shape.fields();
    DetectedFormats detected =
        new DetectedFormats(sample, layout, shape, numberFields, request.notes());
    this.columns =
        evidence == null
            ? columns(request, fields, detected)
            : surveyed(cells(evidence, sample, layout, shape, request), request, detected);
    this.rows = new Rows(sample, layout, shape, digitFields, request);
    this.chunker = sample.rest(layout.header() ? layout.first() : null, utf8, dialect);
    this.headerLine = header && layout.first() != null ? sample.text(layout.first()) : null;
    noteDetected(layout, asked);
  }

  private static void noteDetected(Layout layout, ReadRequest request) {
    Notes notes = request.notes();
    if (!layout.dialect().delimiterText.equals(",")
        && request.options().text(Option.FIELD_DELIMITER).isEmpty()) {
      notes.add("Detected the delimiter " + layout.dialect().shownDelimiter() + ".");
    }
    notes.count("Lines of text skipped above the header", layout.titles());
  }

  /**
   * Reads only the records from this offset of the file's text, where one starts on that line.
   *
   * @param footerLines how many lines before that place an earlier load left out
   */
  public CsvReader resume(InputStream text, long start, long line, int footerLines)
      throws IOException {
    source = footer.resume(text, start, line, footerLines);
    chunker = new Chunker(new Chunk(new byte[0], 0, line), false, source, dialect);
    return this;
  }

  @Override
  public @Nullable Piece next() throws IOException {
    Chunk earlier = surveys ? null : footer.nextEarlier();
    if (earlier != null) {
      boolean row = isRow(earlier);
      footer.judged(earlier, row);
      Piece nothing = (batch, flush) -> {};
      return row ? piece(earlier.copy(), false) : nothing.counted(() -> 1);
    }
    Chunk chunk = chunker.next();
    if (chunk == null) {
      footer.finish(this::isRow);
      return null;
    }
    if (surveys) {
      Batch own =
          new Batch(columns.stream().map(it -> new Vector(Types.UnknownType.get())).toList());
      return (batch, flush) -> read(chunk, false, own, own::clear);
    }
    return piece(chunk, chunker.hasEnded());
  }

  @Override
  public byte @Nullable [] header() {
    return headerLine == null
        ? null
        : RecordTexts.bare(headerLine.text(), 0, headerLine.length(), dialect);
  }

  @Override
  public void close() throws IOException {
    source.close();
  }

  private Piece piece(Chunk chunk, boolean last) {
    Piece piece = (batch, flush) -> read(chunk, last, batch, flush);
    return piece.counted(() -> rows.count(chunk, dialect));
  }

  /** Whether one line, which may be any text, would be loaded as a row. */
  private boolean isRow(Chunk line) {
    Tokenizer record = new Tokenizer(line.copy(), dialect);
    record.next(new int[0], 0, 0);
    if (record.fault() != Tokenizer.Fault.NONE) {
      return false;
    }
    Batch batch = batches.get();
    read(line.copy(), false, batch, () -> {});
    return batch.size() > batch.rejectedCount();
  }

  private void read(Chunk chunk, boolean last, Batch batch, Runnable flush) {
    boolean allUtf8 = Bytes.isUtf8(chunk.text(), 0, chunk.length());
    int block = BLOCK_CELLS / Math.max(width, 1) + 1;
    int[] cells = new int[2 * Math.max(width, 1) * block];
    RecordTexts texts = batch.wantsTexts() ? new RecordTexts(chunk, dialect) : null;
    Tokenizer records = new Tokenizer(chunk, dialect);
    while (records.hasNext()) {
      int first = batch.size();
      rows.read(
          records, chunk.text(), cells, Math.min(first + block, batch.capacity()), allUtf8, batch);
      for (int i = 0; texts == null && i < columns.size(); i++) {
        columns.get(i).read(chunk.text(), cells, width, batch, batch.column(i));
      }
      if (batch.isFull() || !records.hasNext()) {
        if (texts != null) {
          texts.addTo(batch);
        }
        if (last && !records.hasNext()) {
          footer.advise(batch);
        }
        flush.run();
      }
    }
  }

  private static int[] match(ReadRequest request, Sample sample, Layout layout, RowShape shape) {
    Line first = layout.first();
    if (first == null) {
      return request.inputs().stream().mapToInt(input -> -1).toArray();
    }
    List<String> names = names(first, sample, layout, shape, request.options());
    try {
      return request.match(names, first.number());
    } catch (BadFileException e) {
      throw !layout.header()
          ? e
          : new BadFileException(
              first.number(),
              HeaderAdvice.explain(
                  e.toError().reason(), sample, first, layout.score() > 0, request));
    }
  }

  private static List<String> names(
      Line first, Sample sample, Layout layout, RowShape shape, CopyOptions options) {
    if (layout.width() >= Sample.MAX_FIELDS) {
      throw new BadFileException(
          first.number(), "it reaches the limit of " + Sample.MAX_FIELDS + " columns");
    }
    if (!layout.header()) {
      return IntStream.rangeClosed(1, layout.width()).mapToObj(n -> "$" + n).toList();
    }
    if (!first.utf8()) {
      throw new BadFileException(first.number(), TextInput.NOT_UTF8);
    }
    if (first.fault() == Tokenizer.Fault.NEVER_CLOSED || first.nextLine() > first.number() + 1) {
      new StrayQuotes(sample, layout.dialect(), layout.width(), Set.of(), options)
          .check(sample.text(first), first.fault(), true);
    }
    return first.names(layout.dialect()).subList(0, shape.columns());
  }

  private static List<Evidence.Cells> cells(
      Evidence evidence, Sample sample, Layout layout, RowShape shape, ReadRequest request) {
    Line first = layout.first();
    if (first == null) {
      return List.of();
    }
    HeaderAdvice.refuseJson(sample, first);
    List<String> names = names(first, sample, layout, shape, request.options());
    return layout.header() ? evidence.header(names) : evidence.positions(names.size());
  }

  private List<CsvColumn> surveyed(
      List<Evidence.Cells> cells, ReadRequest request, DetectedFormats detected) {
    List<CsvColumn> columns = new ArrayList<>();
    for (Evidence.Cells column : cells) {
      int field = columns.size();
      NumberSpellings numbers =
          new NumberSpellings(
              request.options(), !dialect.delimiterText.equals(","), detected.marks(field));
      columns.add(
          new CsvColumn(
              new Input("", null, field, Types.UnknownType.get(), Filler.NULL),
              field,
              (text, from, to, out) -> {
                column.text(text, from, to, numbers);
                out.addNull();
              },
              request.options()));
    }
    return columns;
  }

  private static Set<Integer> fieldsOf(Set<TypeID> types, ReadRequest request, int[] fields) {
    return IntStream.range(0, fields.length)
        .filter(i -> fields[i] >= 0 && types.contains(request.inputs().get(i).type().typeId()))
        .mapToObj(i -> fields[i])
        .collect(Collectors.toSet());
  }

  private static List<CsvColumn> columns(
      ReadRequest request, int[] fields, DetectedFormats detected) {
    TextConverters converters = new TextConverters(request.options(), request.notes());
    List<CsvColumn> columns = new ArrayList<>();
    for (int i = 0; i < fields.length; i++) {
      Input input = request.inputs().get(i);
      int field = fields[i];
      TextConverter converter =
          converters.forType(input.type(), detected.marks(field), () -> detected.dateOrder(field));
      columns.add(new CsvColumn(input, field, converter, request.options()));
      if (input.asIs() != null && field >= 0) {
        input.asIs().holdsText(detected.values(field, converters, request.options()));
      }
    }
    return columns;
  }
}
