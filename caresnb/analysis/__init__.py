"""From verdicts to results: values with intervals, comparisons, gaps and reasons for doubt."""
