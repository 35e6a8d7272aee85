"""The page that `plumb report` writes."""

import html
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Report:
    """A notebook shows the page."""

    path: Path

    def _repr_html_(self) -> str:
        """A frame keeps the page's styles apart from the notebook's."""
        page = html.escape(self.path.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'
