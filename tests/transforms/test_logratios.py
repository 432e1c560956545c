import numpy as np
import pytest

from glassbiome.transforms import logratios


@pytest.fixture
def data(oracle):
    table = oracle("balance_input")
    return table.drop(columns="group").to_numpy(float), table["group"].to_numpy() == 1


def test_clr_of_a_worked_case():
    np.testing.assert_allclose(logratios.clr(np.array([[1.0, 2, 4]])), [[-np.log(2), 0, np.log(2)]], atol=1e-15)


def test_principal_balances_match_the_reference(oracle, data):
    parts, _ = data
    np.testing.assert_allclose(logratios.variation(parts), oracle("balance_variation"), rtol=1e-9, atol=1e-14)
    partition = logratios.principal_partition(parts)
    np.testing.assert_array_equal(partition, oracle("balance_principal_sbp"))
    values = np.log(parts) @ logratios.balance_basis(partition)
    np.testing.assert_allclose(values, oracle("balance_principal_values"), rtol=1e-9)


def test_distal_balances_match_the_reference(oracle, data):
    np.testing.assert_allclose(logratios.theta(*data), oracle("balance_theta"), rtol=1e-9)
    partition = logratios.distal_partition(*data)
    np.testing.assert_array_equal(partition, oracle("balance_distal_sbp"))
    values = np.log(data[0]) @ logratios.balance_basis(partition)
    np.testing.assert_allclose(values, oracle("balance_distal_values"), rtol=1e-9)
