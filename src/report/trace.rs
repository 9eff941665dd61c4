//! A metric's history in bounded memory.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub step: usize,
    pub seconds: f64,
    pub value: f64,
}

/// The least and greatest sample of each stretch of 2^`doublings` steps, and the two ends.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    buckets: Vec<[Sample; 2]>,
    doublings: u32,
    ends: Option<[Sample; 2]>,
}

impl Trace {
    /// Adds a later sample, and keeps at most `most_buckets` (2 or more).
    pub fn push(&mut self, sample: Sample, most_buckets: usize) {
        self.ends = Some([self.ends.map_or(sample, |[first, _]| first), sample]);
        self.absorb([sample; 2]);
        while self.buckets.len() > most_buckets && self.doublings < usize::BITS - 1 {
            self.doublings += 1;
            std::mem::take(&mut self.buckets).into_iter().for_each(|bucket| self.absorb(bucket));
        }
    }

    fn absorb(&mut self, [low, high]: [Sample; 2]) {
        match self.buckets.last_mut() {
            Some([least, greatest])
                if least.step >> self.doublings == low.step >> self.doublings =>
            {
                if low.value < least.value {
                    *least = low;
                }
                if high.value > greatest.value {
                    *greatest = high;
                }
            }
            _ => self.buckets.push([low, high]),
        }
    }

    /// Forgets the samples after `step`.
    pub fn rewind(&mut self, step: usize) {
        let kept = self.samples().into_iter().filter(|sample| sample.step <= step);
        *self = Self { doublings: if step == 0 { 0 } else { self.doublings }, ..Self::default() };
        kept.for_each(|sample| self.push(sample, usize::MAX));
    }

    pub fn last(&self) -> Option<Sample> {
        self.ends.map(|[_, last]| last)
    }

    /// By rising step.
    pub fn samples(&self) -> Vec<Sample> {
        let mut samples: Vec<Sample> =
            self.buckets.iter().chain(&self.ends).flatten().copied().collect();
        samples.sort_by_key(|sample| sample.step);
        samples.dedup_by_key(|sample| sample.step);
        samples
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn trace(values: impl IntoIterator<Item = f64>, most_buckets: usize) -> Trace {
        let mut trace = Trace::default();
        for (step, value) in (1..).zip(values) {
            trace.push(Sample { step, seconds: 0.0, value }, most_buckets);
        }
        trace
    }

    #[test]
    fn a_million_steps_stay_few_and_keep_their_spikes() {
        let spikes = [(123_457, 9.0), (500_001, 0.01), (876_543, 4.0)];
        let value = |step| spikes.iter().find(|spike| spike.0 == step).map_or(1.0, |spike| spike.1);
        let samples = trace((1..=1_000_000).map(value), 256).samples();
        assert!(samples.len() <= 514);
        let odd = samples.iter().filter(|sample| sample.value != 1.0);
        assert_eq!(odd.map(|sample| (sample.step, sample.value)).collect::<Vec<_>>(), spikes);
        assert_eq!(samples.last().unwrap().step, 1_000_000);
    }

    proptest! {
        #[test]
        fn thinning_keeps_true_samples_and_both_extremes(
            values in proptest::collection::vec(-1.0..1.0f64, 1..300), most_buckets in 2..20usize,
        ) {
            let samples = trace(values.clone(), most_buckets).samples();
            prop_assert!(samples.iter().all(|sample| values[sample.step - 1] == sample.value));
            for extreme in [f64::min, f64::max] {
                let kept = samples.iter().map(|sample| sample.value).reduce(extreme);
                prop_assert_eq!(kept, values.iter().copied().reduce(extreme));
            }
        }
    }
}
