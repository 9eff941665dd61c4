//! Tests that use rflab from outside, in one binary so that they link once.
