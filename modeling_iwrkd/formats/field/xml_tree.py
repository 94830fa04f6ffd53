"""XML from an untrusted file, as elements that know their lines."""

from __future__ import annotations

from collections.abc import Iterable
from pyexpat import ErrorString
from typing import cast
from xml.etree import ElementTree

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ..lines import Source


class Node(ElementTree.Element):
    """An element, and the line on which it starts."""

    line = 0


def line_of(element: ElementTree.Element) -> int:
    return cast(Node, element).line


def read_xml(lines: Iterable[tuple[int, str]], source: Source) -> ElementTree.Element:
    """The root element. A document type is refused, since only it can declare entities that expand or fetch."""
    number, has_begun = 0, False

    def node(tag: str, attributes: dict[str, str]) -> Node:
        made = Node(tag.rpartition("}")[2], attributes)
        made.line = number
        return made

    parser = DefusedXMLParser(target=ElementTree.TreeBuilder(element_factory=node), forbid_dtd=True)
    try:
        for number, line in lines:  # noqa: B007 (`node` reads it)
            if has_begun or (line := line.lstrip()):  # nothing may come before the declaration
                parser.feed(line + "\n")
                has_begun = True
        return parser.close()
    except DefusedXmlException:
        cause = (
            "the XML has a DOCTYPE, whose entities could expand or fetch files; ELAN and FLEx write none, so remove it"
        )
        raise source.error(number, cause) from None
    except ElementTree.ParseError as error:
        cause = f"the XML is damaged or cut off ({ErrorString(error.code)}); save or export it again"
        raise source.error(max(number, 1), cause) from None
