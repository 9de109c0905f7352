import pyarrow.parquet as pq
import pytest
from pyarrow import Table

from tests.spark.engines import ON_LOOPBACK


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        own = {
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            # These jobs are over before optimised code would pay.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
        session = SparkSession.builder.config(map=ON_LOOPBACK | own).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Write rows as a folder of Parquet parts, in a scratch working folder."""
    monkeypatch.chdir(tmp_path)

    def stored(rows, name="scores"):
        table = rows if isinstance(rows, Table) else Table.from_pandas(rows, preserve_index=False)
        (tmp_path / name).mkdir(exist_ok=True)
        for at, part in enumerate((table[: len(table) // 2], table[len(table) // 2 :])):
            pq.write_table(part, tmp_path / name / f"part-{at}.parquet", coerce_timestamps="us")
        return name

    return stored
