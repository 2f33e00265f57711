"""Put features on one scale, so that their weights can be compared."""

from dataclasses import dataclass

from mcf.arrays import Floats, Ints, Matrix, dense


@dataclass(frozen=True)
class Scaling:
    """scaled = (x − center) · factor. A column that never varies has factor 0."""

    center: Floats
    factor: Floats

    def subset(self, columns: Ints | slice) -> "Scaling":
        return Scaling(self.center[columns], self.factor[columns])

    def apply(self, X: Matrix) -> Floats:
        return (dense(X) - self.center) * self.factor
