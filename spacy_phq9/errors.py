class Phq9Error(ValueError):
    """A mistake that the user can mend.

    The message is one line. It names the cause and the fix, and never quotes anyone's text.
    """
