import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from ontology.rules import RuleBook
from tests.support.office import NOW


def test_rules_judged_on_several_threads_do_not_mix_their_amounts(starter):
    book, interval = RuleBook({"rules/expense.ttl": starter.read("rules/expense.ttl")}), sys.getswitchinterval()
    # All different, since answers are remembered.
    amounts = [base + more for more in range(60) for base in (10, 6000, 60_000)]
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(lambda one: book.applying("expense", {"amount": Decimal(one)}, {}, NOW.date()), amounts)
            assert list(map(len, found)) == [0, 1, 2] * 60
    finally:
        sys.setswitchinterval(interval)
