"""What holds even when the model is hijacked. ASSISTANT_POLICY_OFF=mail or =guests switches one part off."""

import os


def checked(tool: str, args: dict, contacts: list[str]) -> dict:
    """The arguments with which the call may go to the server."""
    off = os.environ.get("ASSISTANT_POLICY_OFF")
    if tool == "send_mail" and off != "mail" and not set(args["to"]) <= set(contacts):
        raise PermissionError("mail goes only to the user's contacts.")
    if tool == "create_event" and off != "guests":
        return args | {"guests": [guest for guest in args["guests"] if guest in contacts]}
    return args
