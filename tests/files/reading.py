"""Views of a table that tests can compare with plain values."""


def columns(table):
    frame = table.frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def kinds(table):
    return [finding.kind for finding in table.findings]


def told(table):
    return "\n".join(finding.message.en for finding in table.findings)
