<?xml version="1.0" encoding="UTF-8"?>
<!-- written by dcuforge -->
{%- set failures = builds | selectattr("report.error") | list | length %}
<testsuites name="dcuforge" tests="{{ builds | length }}" failures="{{ failures }}">
<testsuite name="dcuforge" tests="{{ builds | length }}" failures="{{ failures }}" errors="0" skipped="0" timestamp="{{ time[:-1] }}">
{%- for build in builds %}{% set report = build.report %}
<testcase classname="{{ build.label }}" name="{{ build.name }}" time="{{ report.seconds }}">
{%- if report.error %}
<failure type="{{ build.cause or 'error' }}" message="{{ report.error.message | lines | first }}">{{ report.error.message }}
{% if report.error.hint %}hint: {{ report.error.hint }}{% endif %}
{% for attempt in report.attempts[-1:] %}{% for finding in attempt.findings -%}
{{ finding.kind }}: {{ finding.cause }}
  first error: {{ finding.message }}
  fix: {{ finding.fix }}
{% endfor %}{% endfor %}
{{ build.excerpts | last }}</failure>
{%- endif %}
<system-out>{{ report.status }}
{% for check in report.checks %}{{ check.result }} {{ check.name }}: {{ check.detail }}
{% endfor %}{% for path, _ in build.links %}{{ path }}
{% endfor %}</system-out>
</testcase>
{%- endfor %}
</testsuite>
</testsuites>
