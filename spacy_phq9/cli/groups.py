"""Let commands share whole groups of options, which Typer would have each of them spell out."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any

from typer import Option


def panel(title: str) -> Callable[..., Any]:
    """Give a maker of options, which `--help` lists under this title."""

    def option(help: str, metavar: str | None = None, *names: str, **settings: Any) -> Any:
        return Option(*names, help=help, metavar=metavar, rich_help_panel=title, **settings)

    return option


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and give `command` the dataclass."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, tuple[Any, list[str]]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        group: Any = parameter.annotation
        if is_dataclass(parameter.annotation):
            members = inspect.signature(group).parameters
            groups[name] = group, list(members)
            parameters += members.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def expanded(**values: Any) -> None:
        for name, (group, members) in groups.items():
            values[name] = group(**{member: values.pop(member) for member in members})
        command(**values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    expanded.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return expanded
