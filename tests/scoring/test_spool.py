from scoring.spool import Spool

ENTRIES = [(("b",), 1), (("a",), 2), (("b",), 3)]


def test_a_spool_that_nobody_else_holds_is_read_to_its_end():
    values, groups = iter(Spool(ENTRIES)), Spool(ENTRIES).groups()

    assert list(values) == [1, 2, 3]
    assert list(groups) == [[1, 3], [2]]
