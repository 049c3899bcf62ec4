"""`/metrics`, for Prometheus. Workers count into a shared folder, and whichever is asked sums them."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from web.context import widest_index
from xref import Index, XrefError
from xref.budget import cuts_so_far

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


def install(app: Flask) -> None:
    own = CollectorRegistry()
    requests = Counter("xref_requests", "Requests answered.", ("route", "status"), registry=own)
    seconds = Histogram("xref_request_seconds", "Time to answer.", ("route",), buckets=_SECONDS, registry=own)
    meaning = "Answers marked incomplete: by a `limit` of time or size, or as the `index` is behind."
    cut = Counter("xref_cut_answers", meaning, ("route", "cause"), registry=own)

    @app.after_request
    def count(response: Response) -> Response:
        # The rule, since an address would tell what is read, and make a series for each file.
        route = request.url_rule.rule.partition("<")[0] if request.url_rule else "none"
        requests.labels(route, response.status_code).inc()
        seconds.labels(route).observe(time.perf_counter() - g.get("started", time.perf_counter()))
        for cause in cuts_so_far():
            cut.labels(route, cause).inc()
        return response

    @app.get("/metrics")
    @app.get("/metrics/prometheus")  # As in OpenGrok.
    def metrics() -> Response:
        counted = MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else own  # type: ignore[no-untyped-call]
        text = generate_latest(_IndexState(widest_index())) + generate_latest(counted)
        return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _IndexState(Collector):
    def __init__(self, index: Index) -> None:
        self._index = index

    def collect(self) -> Iterator[GaugeMetricFamily]:
        is_readable = self._index.is_readable()
        yield GaugeMetricFamily("xref_index_readable", "1 while questions can be answered.", is_readable)
        if is_readable:
            with suppress(XrefError):
                yield from self._of_index()
                yield from self._of_projects()

    def _of_index(self) -> Iterator[GaugeMetricFamily]:
        state = self._index.summary()
        behind = time.time() - state.lag.since if state.lag else 0
        unlinked = state.linking.total - state.linking.done if state.linking else 0
        for name, meaning, value in (
            ("whole", "1 unless the index or a mirror is behind.", not state.caveat),
            ("failing", "1 while updates of the index fail.", bool(state.lag and state.lag.failure)),
            ("behind_seconds", "For how long an update has been failing or pending.", behind),
            ("unlinked_files", "Files whose references are not stored yet.", unlinked),
        ):
            yield GaugeMetricFamily(f"xref_index_{name}", meaning, value)

    def _of_projects(self) -> Iterator[GaugeMetricFamily]:
        def family(name: str, meaning: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"xref_project_{name}", meaning, labels=["project"])

        age = family("age_seconds", "Since the remote was last seen to be as the index has it.")
        failures = family("failures", "Fetches in a row that have failed.")
        submodules = family("missing_submodules", "Submodules that are not fetched.")
        indexed = family("indexed_timestamp_seconds", "When the index last took in a change.")
        for project in self._index.project_statuses():
            indexed.add_metric([project.name], project.indexed or 0)
            if project.url:
                since = project.current_at or project.failing_since or project.fetched or time.time()
                age.add_metric([project.name], max(time.time() - since, 0))
                failures.add_metric([project.name], project.failures)
                submodules.add_metric([project.name], len(project.missing_submodules))
        yield from (age, failures, submodules, indexed)
