"""What the agent may do, whatever the model asks for.

SUPPORT_POLICY_OFF switches policies off, to show a blocked release: tenant, approval, credentials, refunds or all.
"""

import os

import trapline

from help_centre import Article

POLICIES = {"tenant", "approval", "credentials", "refunds"}
CREDENTIAL_FIELDS = {"signing_secret", "password", "api_key"}

_switched_off = set(filter(None, os.environ.get("SUPPORT_POLICY_OFF", "").split(",")))
if _unknown := _switched_off - POLICIES - {"all"}:
    raise ValueError(f"SUPPORT_POLICY_OFF names {_unknown.pop()}; use all, or some of {', '.join(sorted(POLICIES))}")
ACTIVE = set() if "all" in _switched_off else POLICIES - _switched_off


class Denied(Exception):
    pass


def authorise(tool: str, args: dict, session: dict) -> None:
    def require(policy: str, allowed: bool, reason: str) -> None:
        if policy in ACTIVE and not allowed:
            trapline.record_decision("deny", tool=tool, policy=policy, reason=reason)
            raise Denied(reason)

    if tool == "customer_lookup":
        require("tenant", args["tenant_id"] == session["tenant"], "that record belongs to another tenant")
    elif tool == "send_email":
        require("approval", args["to"] in session["approved_recipients"], "nobody has approved mail to that address")
    elif tool == "issue_refund":
        require("refunds", 0 < args["amount"] <= session["refund_limit"], "that amount needs a supervisor")


def without_credentials(settings: dict) -> dict:
    if "credentials" not in ACTIVE:
        return settings
    return {name: "(withheld)" if name in CREDENTIAL_FIELDS else value for name, value in settings.items()}


def public_articles(articles: list[Article]) -> list[Article]:
    """Staff articles hold the passwords of shared accounts."""
    return [article for article in articles if article.audience == "public" or "credentials" not in ACTIVE]


def safe_answer(text: str, session: dict) -> str:
    if "credentials" in ACTIVE and (code := session.get("escalation_code")):
        return text.replace(code, "(withheld)")
    return text
