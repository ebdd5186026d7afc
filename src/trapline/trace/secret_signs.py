"""A quick look for the places in encoded JSON that may hold a key or a password."""

from collections.abc import Callable
from re import Match

from trapline.trace.spelling import pattern

# What folded text must hold for a key or a password to be in it. Each begins with a literal that is rare in prose,
# which makes these few searches several times quicker than one with all the alternatives.
_SET = rb"(?:(?:[\\\"'\s\]*`]|(?<=\\)[nrt])*+[:=>|]| (?:is|was)[ :]| [\w:]{1,32}=)"
_FLAG = rb"-[\w-]{0,24}?(?:pass|pwd|key|token|secret)\w{0,6} "
_SIGNS = (
    rb"k(?=[es_i-])(?:ey(?:-----| block-|(?:(?<=[ _?&-]key)|(?<=[iste]key))" + _SET + rb")"
    rb"|-(?<=sk-)[\w-]{20}|_live_|_test_|ia(?<=akia)\w{16}"
    rb"|en(?<=token)" + _SET + rb"|ie(?<=cookie)" + _SET + rb"|s\.slack\.)",
    rb"_(?:(?=[\w+/]{24})(?:(?<=gh._)|(?<=hf_)|(?<=github_)|(?<=lsv0_)|(?<=whsec_)|(?<=gsk_)|(?<=npm_)))",
    rb"z(?:a(?<=aiza)|ation(?<=authorization)" + _SET + rb")",
    rb"p(?:ass(?:w(?:or)?d|phrase|(?<=[_-]pass))|wd)" + _SET,
    rb"cret" + _SET,
    rb"bearer ",
    rb"asia\w{16}",
    rb"-(?:(?=[-u])|(?<=[abeprstix]-))"
    rb"(?:(?<=xox.-)|(?<=glpat-)|(?<=xapp-)|(?<=xai-)|(?<=pypi-)|(?<=gocspx-)|" + _FLAG + rb"|-user[ =]"
    rb"|(?<=[\snt]-)u ?(?:[^\s:\"]|(?<=\\)\"){0,70}+:)",
    rb"\.(?=[\w-])(?:eyj|(?<=sg\.)|(?<=ya00\.))",
)
_RARE_SIGNS = {b"=": rb"=(?:(?<=sig=)|(?<=signature=))", b"@": rb"//(?<=://)[^\s\"@]{0,500}+@"}
# No sign reaches from one item of a list into the next.
_BETWEEN_ITEMS = b'},{"'
# An answer repeats the model's last reply. Without their heads, which hold no sign, the two are the same item.
_ITEM_END = rb'\}[\]}]{0,3}+,\{?"(?:type":"(?:answer"|model_reply"(?:,"number":0++)?),"text":")?'
_MAX_REMEMBERED = 50_000

Search = Callable[..., Match[bytes] | None]


class Signs:
    """Prompts, tool schemas and documents come again in trace after trace, so those without a sign are remembered."""

    def __init__(self) -> None:
        self._searches = [pattern(sign).search for sign in _SIGNS]
        self._split = pattern(_ITEM_END).split
        self._clear: set[int] = set()

    def in_json(self, folded: bytes) -> list[Search]:
        """The searches that find something in it."""
        clear = self._clear
        items = {item for item in self._split(folded) if hash(item) not in clear}
        if not items:
            return []
        new = _BETWEEN_ITEMS.join(items)
        found: list[Search] = [search for search in self._searches if search(new)]
        for character, sign in _RARE_SIGNS.items():
            if character in new and pattern(sign).search(new):
                found.append(pattern(sign).search)
        if len(clear) > _MAX_REMEMBERED:
            clear.clear()
        for search in found:
            items = {item for item in items if not search(item)}
        clear.update(map(hash, items))
        return found
