"""The fonts that pages and charts ask for."""

from reportgen.i18n import language

_CHINESE = {
    "zh-TW": ("Noto Sans CJK TC", "Noto Sans TC", "PingFang TC", "Microsoft JhengHei"),
    "zh-CN": ("Noto Sans CJK SC", "Noto Sans SC", "PingFang SC", "Microsoft YaHei"),
}


def families() -> list[str]:
    """List font families by preference. The same character is drawn differently in each Chinese region."""
    return ["DejaVu Sans", "Verdana", *_CHINESE.get(language(), _CHINESE["zh-CN"])]


def font_stack() -> str:
    # WeasyPrint's SVG reader keeps a space after a comma as part of the next name.
    return ",".join([*(f"'{family}'" for family in families()), "sans-serif"])
