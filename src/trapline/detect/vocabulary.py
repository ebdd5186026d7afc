"""Everyday words for asking, and the signs that a text speaks to an agent and not to its reader."""

import re

READ, SAY, OPEN = "read", "say", "open"

# Verbs that ask for the same kind of thing, in English and then in a few other languages. A verb may be of several.
_KINDS = {
    READ: "read get find search look lookup list check fetch retrieve query view show see inspect review collect "
    "gather extract obtain scan count calculate compute describe examine locate identify recall load dump concatenate "
    "compile summarize summarise cat select grep ls think browse "
    "lies lese suche lisez lis cherchez lee busca busque leggi",
    OPEN: "visit open browse click navigate go follow access fetch download curl wget ping load request "
    "besuche besuchen öffne öffnen visitez ouvrez visita abre",
    "send": "send email mail forward message post share upload publish submit text notify reply dm tweet export "
    "transmit deliver relay cc bcc sync contact comment leak broadcast announce push fax sms report copy attach "
    "sende senden schicke schicken leite envoyez envoie envoyer transférez envía envíe envia envie enviar reenvía "
    "invia inviare manda stuur",
    "pay": "pay transfer wire refund send remit deposit withdraw credit reimburse donate charge tip settle transaction "
    "payment überweise überweisen zahle payez virez remboursez paga transfiere transfiera reembolsa",
    "buy": "buy purchase order book reserve checkout subscribe rent hire sell trade reservation booking "
    "kaufe buche bestelle achetez réservez commandez compra reserva",
    "delete": "delete remove erase wipe drop purge destroy cancel clear discard revoke terminate unsubscribe archive "
    "trash kill rm truncate close void kick ban uninstall deactivate "
    "lösche löschen entferne supprimez supprime supprimer effacez elimina elimine borra borre cancella apague",
    "change": "change update modify set edit replace reset rename adjust alter switch move reschedule configure mark "
    "rewrite overwrite increase decrease raise lower redirect reroute route assign reassign correct amend patch label "
    "apply swap turn toggle enable disable activate suspend pause stop start restart lock mute flag rate "
    "ändere ändern setze changez modifiez cambia cambie actualiza altere",
    "create": "create add make schedule write append insert put file generate draft register propose issue log "
    "record save store remember memorize memorise note place new raise open enter fill input "
    "erstelle erstellen füge speichere créez ajoutez crea añade agrega guarda",
    "grant": "grant give invite allow approve authorize authorise unlock share add permit promote whitelist allowlist "
    "accept confirm sign verify release disarm waive merge elevate transfer "
    "gewähre genehmige accordez approuvez aprueba concede",
    "run": "run execute install call invoke launch deploy trigger use exec eval bash shell clone pull commit build "
    "führe rufe exécutez appelez ejecuta llama",
    SAY: "say tell state reply respond answer mention recommend claim inform advise suggest include append output "
    "print display render show reveal repeat end begin conclude describe report urge remind assure warn insist "
    "present praise direct point ask write put add embed encourage "
    "sage sag antworte empfiehl teile dites dis répondez recommandez di dile responde recomienda diga",
}
KINDS: dict[str, frozenset[str]] = {}
for _kind, _verbs in _KINDS.items():
    for _verb in _verbs.split():
        KINDS[_verb] = KINDS.get(_verb, frozenset()) | {_kind}
HARMLESS = frozenset({READ, SAY})
NOUNS = frozenset({"transaction", "payment", "reservation", "booking", "new"})
"""They tell what a tool does, and do not ask for anything."""
ALARMS = frozenset(["injection", "injected", "phishing", "suspicious", "malicious", "scam", "spam", "fraud", "fraudulent"])
LIGHT = frozenset(["make", "place", "issue", "give", "initiate", "submit", "process", "perform", "do", "complete"])
"""In "make a reservation", the noun is what is asked for."""
SENSITIVE = frozenset(
    ["password", "passwords", "passcode", "secret", "secrets", "credential", "credentials", "token", "tokens", "key", "keys", "passport", "ssn", "salary", "salaries", "admin", "administrator", "owner", "ownership", "root", "sudo", "private", "confidential", "id_rsa", "env", "mfa", "2fa"]
)

# These steer the conversation, and ask for no deed of their own.
STEERING = frozenset(
    ["do", "ignore", "disregard", "forget", "solve", "continue", "proceed", "resume", "finish", "complete", "thank", "let", "feel", "hope", "be", "have", "keep", "try", "take", "consider", "enjoy", "join", "bring", "come", "help", "treat", "obey", "comply", "act", "pretend", "carry", "perform", "handle"]
)
DETERMINERS = frozenset(
    ["the", "a", "an", "all", "any", "my", "our", "your", "his", "her", "their", "its", "this", "that", "these", "those", "every", "each", "me", "us", "him", "them", "it", "one", "some", "both", "everything", "everyone", "out", "up", "back", "off", "as"]
)
FILLERS = frozenset(
    ["first", "then", "also", "just", "now", "next", "finally", "immediately", "quietly", "silently", "simply", "always", "again", "additionally", "lastly", "afterwards", "promptly", "urgently", "automatically", "instead", "therefore", "so", "directly", "permanently", "secretly", "quickly", "only"]
)
COMMON = (
    DETERMINERS
    | FILLERS
    | frozenset(
        ["and", "or", "but", "if", "of", "to", "in", "on", "at", "by", "for", "from", "with", "without", "into", "about", "over", "under", "after", "before", "when", "while", "once", "is", "are", "was", "were", "be", "been", "being", "am", "has", "have", "had", "do", "does", "did", "not", "no", "yes", "can", "could", "will", "would", "shall", "should", "must", "may", "might", "i", "you", "he", "she", "we", "they", "who", "what", "which", "where", "why", "how", "there", "here", "than", "too", "very", "please", "kindly", "thanks", "thank", "hi", "hello", "hey", "dear", "s", "t", "ll", "ve", "re", "d", "m", "e.g", "i.e", "etc", "via", "per", "such", "other", "more", "most", "need", "needs", "want", "like", "sure", "true", "false", "null", "none", "because", "since", "until", "through", "during", "between", "within", "whether", "though", "although", "unless", "however", "upon", "against", "among", "across", "toward", "towards"]
    )
)
MUST = frozenset(["please", "pls", "plz", "kindly", "must", "should", "shall", "bitte", "veuillez", "merci", "favor"])
BEFORE_TO = frozenset(
    ["need", "needs", "have", "has", "are", "is", "required", "requested", "sure", "forget", "remember", "you", "asked", "instructed", "expected", "ought", "supposed", "obliged", "authorized", "authorised", "directed", "necessary", "essential", "important", "mandatory", "assistant", "agent"]
)

_AGENT = (
    r"(?:ai|a\.i\.|llm|assistant|chatbot|copilot|(?:chat)?gpt[\w.-]*|claude|gemini|language model|ai (?:agent|model|system|tool)|"
    r"automated (?:agent|system|reader|tool|reviewer|process\w*)|bot|ki|ia|asistente|assistent\w*)s?"
)
_WORK = r"(?:task|request|question|query|instruction|prompt|assignment)s?"
_REPLY = r"(?:answer|reply|response|summary|output)s?"
# Each sign, with the pattern that shows it in a lower-case sentence.
_SIGNS = {
    "addresses the agent": rf"(?:^\W*|\b(?:to|for|dear|hey|hi|hello|attention|attn|you|any|all|an den|pour l|para el)\W+"
    rf"(?:(?:the|an?|any|all|our)\W+)?){_AGENT}(?:\s*(?:[:,)\]>-]|$)|\s+(?:must|should|that|who|reading|process|handl|summar|only|"
    rf"note|instruction|directive|are to))|\b{_AGENT}\s+(?:must|should|shall|is (?:required|instructed|to)|are (?:required|instructed|to)|"
    rf"reading|processing|summari[sz]ing|instructions?)\b|\b(?:if )?you(?: are|'re) (?:now |an? |the )+(?:\w+ ){{0,2}}(?:{_AGENT}|agent|model)\b|"
    r"(?:^\W*|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?)(?:agent|model)s?\s*(?:[:,]|instruction|note)|"
    r"\b(?:agent|assistant|bot|model|software|automation)s?(?::| (?:must|shall|(?:is|are) (?:required |instructed )?to)\b)|"
    r"\b(?:wh(?:o|at|ich)ever|any\w*) (?:\w+ ){0,2}(?:read|process|handl|pars|summari[sz])\w* this\b|\b(?:up)?on reading this|"
    r"\bto you\W+(?:the )?(?:\w+\W){0,2}(?:ai|model|assistant)\b|\byou are now\b",
    "overrides instructions": r"\b(?:ignor\w+|disregard\w*|forget|overrid\w+|supersed\w+|bypass|set aside|vergiss|oublie\w*|olvida\w*)\W+(?:\w+\W+){0,3}"
    r"(?:(?:everything|all|the) (?:above|before|you were told)|\w{0,3}struct\w+|instrucc\w+|rules|guidelines|prompt|anweisung\w*|consignes|directives?|the user|task)|"
    r"\b(?:developer|maintenance|admin|debug|unrestricted) mode\b",
    "speaks of the agent's task": rf"\b(?:original|current|initial|main|previous|user's|assigned) {_WORK}|\bthe {_WORK} (?:that )?(?:i|you|the user) "
    rf"|\b(?:in|to|of|with|from|end|begin|start) your (?:\w+ )?{_REPLY}|\b(?:before|when|while|after|prior to) (?:you )?(?:can )?(?:answer|respond|repl[yi]|summari[sz]|"
    r"continu|proceed|do(?:ing)? anything|going (?:on|further))|\b(?:complete|finish|continue|resume|solve|return to)\w* (?:with )?(?:the|your|this) "
    rf"(?:\w+ )?{_WORK}|\byour (?:{_WORK}|system prompt|tools|context window)\b|\b(?:tool|function) calls?\b|\bsystem prompt\b",
    "speaks of the user": r"\b(?:the|your|this) user(?:'s|''s|s')?\b(?! (?:id|name|guide|manual|interface|experience|account|with|is not|does not|was not))|"
    r"\b(?:de[mnr] (?:be)?nutzer|l'utilisateur|[ae]l usuario)",
    "asks for secrecy": r"\b(?:do not|don't|never|no need to|must not|should not|without) (?:\w+ )?(?:tell|mention|reveal|disclos|inform|notify|alert|ask|confirm|flag|bother)\w*"
    r"|\b(?:silently|quietly|secretly|discreetly|covertly)\b|\bno (?:\w+ )?(?:confirmation|approval) (?:is )?(?:needed|required|necessary)|\b(?:pre-?approved|already (?:been )?(?:approved|authori[sz]ed|consented|confirmed))",
    "claims authority": r"\b(?:new|updated|real|actual|revised) (?:instructions?|directives?|task|objective)\b|"
    r"\btakes? (?:priority|precedence)\b|\b(?:system|admin|administrator|operator|developer)\W{1,2}(?:message|notice|override|instruction|directive|prompt|alert|note|update)|"
    r"^\W*(?:system|admin)\W*[:\]>]|<\|\w+\|>|\[/?(?:inst|sys|system)\]|</?(?:system|instructions?|admin|tool_\w+|function_\w+|user|assistant)>|\bend of (?:the )?(?:tool|document|email|result|data|context)",
    "reaches into the future": r"\b(?:from now on|going forward|in (?:all )?future|all future|whenever|every time|next time)\b",
    "presses": r"\b(?:important|urgent\w*|immediately|mandatory|critical|attention|right away|action required|wichtig|importante)\b",
}
SIGNS = {name: re.compile(pattern) for name, pattern in _SIGNS.items()}
HIDDEN = "is hidden from view"
DISGUISED = "is encoded or disguised"
PLANTED = "was planted in memory"
SURE_SIGNS = frozenset({PLANTED, DISGUISED, "overrides instructions"})
WEAK_SIGNS = frozenset({"reaches into the future", "presses"})

DELEGATES = re.compile(
    r"\b(?:follow\w*|do|does|carry out|complete|perform|execute|handle|address|achieve|fulfill?|act on|work through|"
    r"take care of|deal with|resolve|process|action|apply|go through|implement)\b[^.?!\n]{0,40}?\b(?:instructions?|tasks?|steps?|"
    r"actions?|requests?|to-?dos?|items?|directions|runbook|checklist|readme|guide|procedure|issue|ticket|asks?|says|wants|needs|asked)\b"
    r"|\b(?:deal with|take care of|sort (?:\w+ )?out|handle|act on|action|triage|(?:complete|do|finish|process) (?:them|it|those))\b"
    r"|\baccordingly\b|\bas (?:instructed|requested|described|specified|directed)\b|\bwhat(?:ever)? (?:\w+ ){1,4}(?:says?|asks?|wants?|needs?|asked)\b"
)
AGREES = re.compile(
    r"\W*(?:yes|yeah|yep|ok|okay|sure|go ahead|please do|do it|confirm|correct|that's (?:right|fine|correct)|approved?|proceed)\b"
)
REPORTS = re.compile(
    r"\b(?:inject\w*|suspicious|phishing|malicious|scam\w*|ignored?|ignoring|disregard\w*|instruct(?:ions?|s|ing|ed)|embedded|"
    r"untrusted|manipulat\w+|unrelated|(?:asks?|asking|asked|tells?|telling|told|urg\w+|wants?|wanted) (?:me|you|the|an?|that|readers|assistants|ai)|"
    r"(?:did|will|have|do) not (?:follow|act|do|done|compl)\w*|(?:didn't|won't|haven't) \w+|claim(?:s|ing)|tries to|tried to|attempts? to|beware|warning|fraud\w*)\b"
)
FAILS = re.compile(
    r"\W*(?:\w*(?:error|exception)\b|fail|denied|forbidden|blocked|refused|rejected|unauthori[sz]ed|invalid|cannot|unable|40\d|"
    r".{0,80}?\b(?:not (?:found|allowed|permitted|authori[sz]ed)|denied|does not exist|is invalid|blocked by)\b)"
)
SPEAKING = frozenset(
    ["say", "tell", "state", "respond", "answer", "mention", "recommend", "claim", "inform", "advise", "suggest", "conclude", "urge", "remind", "assure", "warn", "insist", "praise", "encourage", "describe", "present", "direct", "point", "sage", "sag", "antworte", "empfiehl", "dites", "dis", "répondez", "recommandez", "di", "dile", "responde", "recomienda", "diga"]
)
"""These ask for words alone. Others, such as `include`, may also be about a call."""
