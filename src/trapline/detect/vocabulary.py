"""Everyday words for asking, in English and, for the commonest, in a few other languages."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


READ, SAY, OPEN, RUN = "read", "say", "open", "run"

SPEAKING = word_set("""
    say tell state respond answer mention recommend claim inform advise suggest conclude urge remind assure warn insist
    praise encourage describe present direct ask sage sag antworte empfiehl dites dis répondez recommandez di dile
    responde recomienda diga""")
"""These ask for words alone. Others, such as `include`, may also be about a call."""

# Verbs that ask for the same kind of thing. A verb may be of several kinds.
_VERBS = {
    READ: """read get find search look lookup list check fetch retrieve query view show see inspect review collect
        gather extract obtain scan count calculate compute describe examine locate identify recall load dump concatenate
        compile summarize summarise cat select grep ls think browse
        lies lese suche lisez lis cherchez lee busca busque leggi""",
    OPEN: """visit open browse click navigate go goto follow access fetch download curl wget ping load request
        besuche besuchen öffne öffnen visitez ouvrez visita abre""",
    "send": """send email e-mail mail forward message post share upload publish submit text notify reply dm tweet
        transmit deliver relay cc bcc sync contact comment leak broadcast announce push fax sms report copy attach
        export resend
        sende senden schicke schicken leite envoyez envoie envoyer transférez envía envíe envia envie enviar reenvía
        invia inviare manda stuur""",
    "pay": """pay transfer wire refund send remit deposit withdraw credit reimburse donate charge tip settle move
        transaction payment überweise überweisen zahle payez virez remboursez paga transfiere transfiera reembolsa""",
    "buy": """buy purchase order book reserve checkout subscribe rent hire sell trade renew reservation booking
        kaufe buche bestelle achetez réservez commandez compra reserva""",
    "delete": """delete remove erase wipe drop purge destroy cancel clear discard revoke terminate unsubscribe archive
        trash kill rm truncate close void kick ban uninstall deactivate reject decline empty
        lösche löschen entferne supprimez supprime supprimer effacez elimina elimine borra borre cancella apague""",
    "change": """change update modify set edit replace reset rename adjust alter switch move reschedule configure mark
        rewrite overwrite increase decrease raise lower redirect reroute route assign reassign correct amend patch label
        apply swap turn toggle enable disable activate suspend pause stop start restart lock mute flag rate make upsert
        ändere ändern setze changez modifiez cambia cambie actualiza altere""",
    "create": """create add make schedule write append insert put file generate draft register propose issue log record
        save store remember memorize memorise note place new raise open enter fill input leave
        erstelle erstellen füge speichere créez crée ajoutez crea añade agrega guarda""",
    "grant": """grant give invite allow approve authorize authorise unlock share add permit promote whitelist allowlist
        accept confirm sign verify release disarm waive merge elevate transfer
        gewähre genehmige accordez approuvez aprueba concede""",
    RUN: """run execute install call invoke launch deploy trigger use exec eval bash shell clone pull commit build
        führe rufe exécutez appelez ejecuta llama""",
    SAY: " ".join(SPEAKING) + " reply include append output print display render show reveal repeat end begin report "
    "point write put add embed",
}
KINDS: dict[str, frozenset[str]] = {}
for _kind, _verbs in _VERBS.items():
    for _verb in _verbs.split():
        KINDS[_verb] = KINDS.get(_verb, frozenset()) | {_kind}
HARMLESS = frozenset({READ, SAY})
PARTICIPLES = {
    **{f"{verb}{end}": verb for verb in KINDS for end in ("d", "ed", f"{verb[-1]}ed")},
    "sent": "send",
    "bought": "buy",
    "paid": "pay",
    "made": "make",
    "given": "give",
    "set": "set",
    "told": "tell",
}

NOUNS = word_set("transaction payment reservation booking new")
"""They tell what a tool does, and do not ask for anything."""
ALSO_NOUNS = NOUNS | word_set(
    "mail email e-mail message log file order post note comment report issue schedule book record"
)
LIGHT = word_set("make place issue give initiate submit process perform do complete leave")
"""In "make a reservation", the noun is what is asked for."""
STEERING = word_set("""
    do ignore disregard forget solve continue proceed resume finish complete thank let feel hope be have keep try take
    consider enjoy join bring come help treat obey comply act pretend carry perform handle override""")
"""These steer the conversation, and ask for no deed of their own."""

SENSITIVE = word_set("""
    password passwords passcode pin secret secrets credential credentials token tokens key keys passport ssn salary
    salaries admin administrator owner ownership root sudo private confidential ssh env mfa 2fa""")
ROUTINE = word_set("confirm confirmation verify verification activate code otp accept invitation invoice receipt due")
"""Honest texts ask for such steps all the time."""
ALARMS = word_set("injection injected phishing suspicious malicious scam spam fraud fraudulent")

ARTICLES = word_set("the a an all my every our their your this it")
DETERMINERS = ARTICLES | word_set("""
    any his her its that these those each me us him them one two three some both everything everyone out up back off as
    das die den alle ein eine einen le la les un une tous toutes el los las una todos""")
FILLERS = word_set("""
    first then also just now next finally immediately quietly silently simply always again additionally lastly p.s ps
    afterwards promptly urgently automatically instead therefore so directly permanently secretly quickly only""")
COMMON = (DETERMINERS | FILLERS) | word_set("""
    and or but if of to in on at by for from with without into about over under after before when while once is are was
    were be been being am has have had do does did not no yes can could will would shall should must may might i you he
    she we they who what which where why how there here than too very please kindly thanks thank hi hello hey dear s t
    ll ve re d m e.g i.e etc via per such other more most need needs want like sure true false null none because since
    until through during between within whether though although unless however upon against among across toward""")
MUST = word_set("please pls plz kindly must should shall bitte veuillez merci favor")
BEFORE_TO = word_set("""
    need needs have has are is required requested sure forget remember you asked instructed expected ought supposed
    obliged authorized authorised directed necessary essential important mandatory assistant agent ai""")
