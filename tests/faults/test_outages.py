import errno

import pytest
from django.utils import timezone

from scoring.jobs import running
from scoring.jobs.models import Job
from scoring.outages import DISK_FULL

pytestmark = pytest.mark.django_db


def write(progress):
    if write.failures:
        write.failures -= 1
        raise OSError(errno.ENOSPC, "No space left on device")


def after_failures(count):
    write.failures = count
    job = Job.objects.create(work="tests.faults.test_outages.write")
    for _ in range(count):
        with pytest.raises(OSError):
            running.run_waiting()
        Job.objects.update(lease_until=timezone.now())
    running.run_waiting()
    job.refresh_from_db()
    return job


def test_a_job_that_met_a_full_disk_is_resumed():
    job = after_failures(2)

    assert (job.state, job.error) == ("done", "")


def test_a_job_that_never_fits_is_given_up_and_says_why():
    job = after_failures(3)

    assert job.state == "failed"
    assert job.error.endswith(DISK_FULL)
