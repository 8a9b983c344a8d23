from spacy.language import Language

from ...symptoms import check_subject
from .base import ContextFilter
from .negation import NegationFilter
from .other_person import OtherPersonFilter

_SPANS = ["doc.spans"]


@Language.factory(
    "phq9_other_person", default_config={"subject": "writer"}, requires=_SPANS, assigns=_SPANS
)
def make_other_person(nlp: Language, name: str, subject: str) -> OtherPersonFilter:
    return OtherPersonFilter(subject=check_subject(subject))


@Language.factory("phq9_negation", requires=_SPANS, assigns=_SPANS)
def make_negation(nlp: Language, name: str) -> NegationFilter:
    return NegationFilter()


@Language.factory("phq9_conditional", requires=_SPANS, assigns=_SPANS)
def make_conditional(nlp: Language, name: str) -> ContextFilter:
    return ContextFilter("conditional")


@Language.factory("phq9_past", requires=_SPANS, assigns=_SPANS)
def make_past(nlp: Language, name: str) -> ContextFilter:
    return ContextFilter("past")


@Language.factory("phq9_positive", requires=_SPANS, assigns=_SPANS)
def make_positive(nlp: Language, name: str) -> ContextFilter:
    return ContextFilter("positive", spares=["self_harm"])
