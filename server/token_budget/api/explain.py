"""`explain`: what a rule is for."""

from typing import TypedDict

from token_budget.errors import unknown
from token_budget.rules.engine import RULES
from token_budget.rules.finding import Severity


class Explanation(TypedDict):
    rule: str
    severity: Severity
    explanation: str


def explain(rule_id: str) -> Explanation:
    if rule_id not in RULES:
        raise unknown("rule", rule_id, RULES)
    return {"rule": rule_id, "severity": RULES[rule_id].severity, "explanation": RULES[rule_id].explanation.strip()}
