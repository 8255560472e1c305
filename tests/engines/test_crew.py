import threading

import pytest

from vidclue.engines.crew import Crew


def test_work_stays_with_its_caller_when_no_worker_is_idle():
    crew = Crew(2)
    with crew.job(), crew.job():
        assert crew.hand_over(threading.get_ident)() == threading.get_ident()


def test_a_caller_outside_any_job_does_its_own_work():
    assert Crew(2).hand_over(threading.get_ident)() == threading.get_ident()


def test_an_idle_worker_takes_one_piece_of_work_at_a_time():
    crew, done = Crew(2), threading.Event()
    with crew.job():
        first = crew.hand_over(lambda: done.wait() and threading.get_ident())
        second = crew.hand_over(threading.get_ident)
        done.set()
        assert first() != second() == threading.get_ident()
        assert crew.hand_over(threading.get_ident)() != threading.get_ident()


def test_a_failure_reaches_the_caller_and_frees_the_worker():
    crew = Crew(2)
    with crew.job():
        result = crew.hand_over(lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            result()
        assert crew.hand_over(threading.get_ident)() != threading.get_ident()
