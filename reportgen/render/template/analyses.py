"""Stock text for a document's further analyses, and the comparison of two."""

import re
from typing import TYPE_CHECKING, Any

from reportgen.render.markup import Markup
from reportgen.render.template.environment import TemplateFault

if TYPE_CHECKING:
    from reportgen.results import Results

_LABEL = re.compile(r"(?:@|\{#)(?:tbl|fig|sec|eq)-[\w-]*\w")


def name_of(analysis: Any, results: "Results") -> str:
    """The name of a further analysis, given as itself or by name. The main one has none."""
    if analysis is None or analysis is results:
        return ""
    for name, each in results.analyses.items():
        if analysis is each or (isinstance(analysis, str) and analysis == name):
            return name
    known = ", ".join(["results", *results.analyses])
    raise TemplateFault(f"this is not one of the document's analyses, which are {known}.")


def relabelled(markdown: Markup, name: str) -> Markup:
    """With the analysis's name at the end of each label, and of each reference to one."""
    ending = f"-{name}" if name else ""
    return Markup(_LABEL.sub(lambda it: it[0].removesuffix(ending) + ending, markdown))


def comparison(first: Any, second: Any, shown: Any, results: "Results") -> dict[str, Any]:
    """The names that compare.md takes. `shown` has the author's words for the two, if any."""
    from reportgen.stages.compare import compare

    a, b = names = name_of(first, results), name_of(second, results)
    if a == b:
        raise TemplateFault("compare() takes two different analyses. Name more under `analyses`.")
    if shown is not None and not (isinstance(shown, list | tuple) and len(shown) == 2):
        raise TemplateFault('`names` takes one name for each analysis, as in ["Full", "Reduced"].')
    both = [results.analyses.get(name, results) for name in names]
    one, other = shown = [*map(str, shown or names)]
    return {
        "both": both,
        "called": [Markup("*%s*") % name if name else "the main analysis" for name in shown],
        "compared": compare(both[0], both[1], (one or "Main", other or "Main")),
        "label": f"tbl-compare-{a or 'results'}-{b or 'results'}",
    }
