//! Paired tests against published values.

use treewise_core::score::{paired_t_test, relative_error_reduction};

#[test]
fn students_sleep_data_gives_the_textbook_result() {
    let test = paired_t_test(&[1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]).unwrap();
    assert!((test.t - 4.0621).abs() < 1e-4 && (test.p_value - 0.002833).abs() < 1e-6, "{test:?}");
}

#[test]
fn undefined_figures_are_absent() {
    for differences in [&[][..], &[1.0], &[0.0, 0.0], &[0.1, 0.1, 0.1]] {
        assert_eq!(paired_t_test(differences), None);
    }
    assert_eq!(relative_error_reduction(100.0, 90.0), None);
    assert_eq!(relative_error_reduction(80.0, 85.0), Some(25.0));
}
