"""The service's figures for Prometheus."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from haulwise.live.messages import Basis
from haulwise.live.monitor import BUCKETS, PERCENTILES, WINDOW, percentiles
from haulwise.live.pricing import Pricer
from haulwise.live.service import Service
from haulwise.live.trucks import silent_trucks


class Metrics(Collector):
    def __init__(self, service: Service, pricer: Pricer) -> None:
        self.service, self.pricer = service, pricer
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self.advice_seconds = Histogram(
            "haulwise_advice_seconds",
            "From reading a request until its order is on disk.",
            buckets=(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2),
            registry=self.registry,
        )

    def collect(self) -> Iterator[Metric]:
        service = self.service
        monitor = service.monitor
        now = service.clock.now()
        cost = self.pricer.cost_at(monitor.present(now))
        for name, meaning, count in (
            ("reports", "Reports written to the journal.", service.counts["reports"]),
            ("repeated_reports", "Reports that had come before.", service.counts["repeated"]),
            ("refusals", "Messages refused as bad input.", service.counts["refused"]),
            ("journal_failures", "Times that the journal could not be written.", service.write_failures),
        ):
            yield CounterMetricFamily(f"haulwise_{name}", meaning, count)
        orders = CounterMetricFamily("haulwise_orders", "Orders, by what they rest on.", labels=["basis"])
        for basis in get_args(Basis):
            orders.add_metric([basis], service.counts[basis])
        yield orders

        buckets = list(zip([*map(str, BUCKETS), "+Inf"], monitor.buckets.cumsum().tolist(), strict=True))
        yield HistogramMetricFamily(
            "haulwise_report_delay_seconds", "From event to receipt.", buckets, monitor.total_seconds
        )
        recent = GaugeMetricFamily("haulwise_recent_delay_seconds", f"Over {WINDOW} minutes.", labels=["percentile"])
        for percentile, minutes in zip(PERCENTILES, percentiles(monitor.delays(now)).values(), strict=True):
            if minutes is not None:
                recent.add_metric([str(percentile)], 60 * minutes)
        yield recent

        age = service.advisor.picture_age(service.tracker.minutes(now))
        for name, meaning, value in (
            ("delay_alert_seconds", "The alert level for the 95th percentile.", 60 * service.limits.alert),
            ("picture_age_seconds", "Since the newest report was sent.", 60 * age),
            ("feed_quiet_seconds", "Since news or a heartbeat arrived.", 60 * service.quiet_for(now)),
            ("fallback", "1 while advice follows the static plan.", service.is_quiet(now)),
            ("silent_trucks", "Trucks that should have reported by now.", len(silent_trucks(service, now))),
            ("delay_cost_tonnes", "Lost in a shift at the present delay, by the twin.", cost.tonnes if cost else None),
        ):
            yield GaugeMetricFamily(f"haulwise_{name}", meaning, value)
