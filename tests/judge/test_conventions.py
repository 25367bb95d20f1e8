"""A proof says so where a convention gives a line its value."""

from derivcheck import verify_text


def test_a_proof_says_where_zero_log_zero_matters():
    text = "let: {K: size, y: 'onehot[K]', p: 'simplex[K]'}\nsteps:\n"
    text += "".join(f"  - sum({w}*log({w}/p)) = sum({w}*log({w})) - sum({w}*log(p))\n" for w in "yp")
    assert [step.message for step in verify_text(text).steps] == ["0*log(0) is taken as 0", ""]
