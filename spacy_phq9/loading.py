import spacy
from spacy.language import Language

from . import pipeline  # noqa: F401

def load(model="en_phq9", *, subject=None, encoder=None, exact=False, device="cpu") -> Language:
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "spacy_phq9.Tokenizer.v1"}}})
    nlp.add_pipe("phq9_sentencizer", config={"set_starts": True})
    for name in ["ruler", "other_person", "negation", "conditional", "past", "positive"]:
        if nlp.has_factory(f"phq9_{name}"):
            takes = "subject" in nlp.get_factory_meta(f"phq9_{name}").default_config
            nlp.add_pipe(f"phq9_{name}", config={"subject": subject or "writer"} if takes else {})
    return nlp
