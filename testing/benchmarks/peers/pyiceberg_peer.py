"""PyArrow's readers with PyIceberg's append. PeerProcess.java describes the conversation."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.orc
import pyarrow.parquet
import pyiceberg
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow


def read_csv(file: Path, schema: pa.Schema) -> pa.Table:
    return pa.csv.read_csv(file, convert_options=pa.csv.ConvertOptions(column_types=schema))


def read_json(file: Path, schema: pa.Schema) -> pa.Table:
    # This reader parses timestamps, but not dates.
    readable = pa.schema(f.with_type(pa.timestamp("s")) if f.type == pa.date32() else f for f in schema)
    return pa.json.read_json(file, parse_options=pa.json.ParseOptions(explicit_schema=readable)).cast(schema)


def read_parquet(file: Path, _schema: pa.Schema) -> pa.Table:
    return pa.parquet.read_table(file)


def read_orc(file: Path, schema: pa.Schema) -> pa.Table:
    return pa.orc.read_table(file).cast(schema)


READERS = {"csv": read_csv, "json": read_json, "parquet": read_parquet, "orc": read_orc}


def serve(thrift_uri: str, threads: int) -> None:
    pa.set_cpu_count(threads)
    catalog = HiveCatalog("skep", uri=thrift_uri)

    def load(table: str, format: str, directory: str) -> None:
        target = catalog.load_table(table)
        schema = schema_to_pyarrow(target.schema(), include_field_ids=False)
        with ThreadPoolExecutor(threads) as pool:
            parts = pool.map(lambda file: READERS[format](file, schema), sorted(Path(directory).iterdir()))
            target.append(pa.concat_tables(parts))

    print(f"PyArrow {pa.__version__}, PyIceberg {pyiceberg.__version__}", flush=True)
    for request in sys.stdin:
        load(**json.loads(request))
        print("committed", flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
