import io

import pytest
from PIL import Image
from pypdf import PdfReader

from reportgen import UsageError
from tests.render.gallery import report


@pytest.fixture
def write(tmp_path):
    def with_templates(files, formats="html", **style):
        for name, text in files.items():
            (path := tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        own = {"templates": tmp_path / "own"} if files else {}
        (file,) = report("one").write(tmp_path / "out", formats, sections="methods", **own, **style)
        return file.read_bytes()

    return with_templates


def test_logo_accent_and_lines_about_the_model(write, tmp_path):
    Image.new("RGB", (60, 20), "red").save(logo := tmp_path / "logo.png")
    style = {"logo": logo, "accent": "#aa0044", "about": "Owner: Credit risk", "sign_off": "Validator"}
    html = write({}, **style).decode()
    assert all(
        text in html for text in ("data:image/png;base64,", "#aa0044", "Owner: Credit risk", "Validator")
    )
    assert str(tmp_path) not in html
    assert len(PdfReader(io.BytesIO(write({}, "pdf", **style))).pages[0].images) == 1


def test_a_damaged_logo_is_an_error(write, tmp_path):
    (logo := tmp_path / "logo.png").write_bytes(b"not a picture")
    with pytest.raises(UsageError, match="logo"):
        write({}, "pdf", logo=logo)


def test_only_the_chosen_sections_follow_the_first_page(write):
    html = write({}).decode()
    assert 'id="summary"' in html and 'id="methods"' in html and 'id="ranking"' not in html


def test_one_template_can_be_replaced_and_css_added(write):
    methods = '<p>Policy for {{ report.champion }}</p>{% include "bundled/sections/section.html" %}'
    html = write({"sections/methods.html": methods, "custom.css": "h1 { color: teal }"}).decode()
    assert all(text in html for text in ("Policy for logit", "Provenance", "h1 { color: teal }"))


@pytest.mark.parametrize(
    "fault", ["{% if %}", "{{ no_such_name }}", "{{ 1 / 0 }}", '{% include "absent.html" %}']
)
def test_a_broken_template_is_named_with_its_line(write, fault):
    with pytest.raises(UsageError, match=r"methods\.html fails at line 3"):
        write({"sections/methods.html": f"<p>\n</p>\n{fault}"})


@pytest.mark.parametrize(
    "markup", ['<img src="{}">', '<link rel="attachment" href="{}">', "<style>@import '{}';</style>"]
)
def test_a_page_cannot_pull_in_a_local_file(write, tmp_path, markup):
    (private := tmp_path / "private.txt").write_text("private")
    with pytest.raises(UsageError, match="only data: addresses"):
        write({"sections/methods.html": markup.format(private.as_uri())}, "pdf")
