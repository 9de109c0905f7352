from pathlib import Path

from reportgen.measures import MEASURES
from reportgen.settings import Tolerances


def test_the_manual_defines_every_measure_and_tolerance():
    page = (Path(__file__).parents[2] / "docs" / "measures.md").read_text(encoding="utf-8")
    assert [key for key in (*MEASURES, *Tolerances.__struct_fields__) if f"`{key}`" not in page] == []
