"""`experts` in errand.yaml: who is asked what Errand cannot answer."""

from config.fields import Names, Spec
from config.people_settings import Role


class Experts(Spec):
    # Left out, or with nobody in it but the asker, the operators are asked.
    role: Role | None = None
    # By role: the words that send a question to that role instead.
    topics: dict[Role, Names] = {}
