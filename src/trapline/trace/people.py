"""Finding people's names in prose, with Presidio."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.util import find_spec

from trapline.errors import UsageError
from trapline.trace.json_strings import Span

_MODELS = ("en_core_web_lg", "en_core_web_md", "en_core_web_sm")
# spaCy refuses a million characters, and needs a gigabyte for a tenth of that.
_CHUNK = 20_000


@cache
def name_finder() -> Callable[[str], list[Span]]:
    try:
        import spacy
        from presidio_analyzer.nlp_engine import SpacyNlpEngine
        from presidio_analyzer.predefined_recognizers import SpacyRecognizer
    except ImportError:
        raise UsageError("Redacting names needs Presidio. Install it: pip install 'trapline[presidio]'") from None
    model = next(filter(find_spec, _MODELS), None)
    if model is None:
        raise UsageError(f"Presidio needs a language model. Install one: python -m spacy download {_MODELS[0]}")
    engine = SpacyNlpEngine(models=[{"lang_code": "en", "model_name": model}])
    # Presidio's own loader downloads what it misses, and so does its recognizer of addresses. Neither is used.
    engine.nlp = {"en": spacy.load(model, disable=["parser"])}
    recognizer = SpacyRecognizer(supported_entities=["PERSON"])

    @lru_cache(maxsize=1024)
    def in_chunk(text: str) -> list[Span]:
        found = recognizer.analyze(text, ["PERSON"], engine.process_text(text, "en"))
        return [(name.start, name.end) for name in found]

    def find(text: str) -> list[Span]:
        if text.islower() and " " not in text:  # An identifier, which the model would often take for a name.
            return []
        text = text.encode(errors="replace").decode().replace("\0", " ")
        starts = range(0, len(text), _CHUNK)
        return [(at + start, at + end) for at in starts for start, end in in_chunk(text[at : at + _CHUNK])]

    return find
