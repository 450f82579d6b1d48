"""Drawing, under one theme. Matplotlib is imported only once a figure is drawn."""

from typing import Literal

Kind = Literal["svg", "png"]
