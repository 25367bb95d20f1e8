"""The layers of a small network, each with its backward pass. layers.yaml checks them."""

import numpy as np


class Multiply:
    def forward(self, x, y):
        self.x, self.y = x, y
        return x * y

    def backward(self, dout):
        return dout * self.y, dout * self.x


class Add:
    def forward(self, x, y):
        return x + y

    def backward(self, dout):
        return dout, dout


class Affine:
    """Each row of x is one example."""

    def __init__(self, W, b):
        self.W, self.b = W, b

    def forward(self, x):
        self.x = x
        return x @ self.W + self.b

    def backward(self, dout):
        self.dW = self.x.T @ dout
        self.db = dout.sum(axis=0)
        return dout @ self.W.T


class Sigmoid:
    def forward(self, x):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dout):
        return dout * self.y * (1 - self.y)


class Relu:
    def forward(self, x):
        self.x = x
        return np.maximum(x, 0)

    def backward(self, dout):
        dx = dout.copy()
        dx[self.x <= 0] = 0
        return dx


class SoftmaxWithLoss:
    """The mean cross-entropy of a batch. labels[n] is the class of row n, counted from 0."""

    def forward(self, scores, labels):
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        self.y = weights / weights.sum(axis=1, keepdims=True)
        self.picked = (np.arange(len(labels)), labels)
        return -np.mean(np.log(self.y[self.picked]))

    def backward(self, dout=1):
        dscores = self.y.copy()
        dscores[self.picked] -= 1
        return dout * dscores / len(dscores)


class BatchNorm:
    """Standardises each column over the batch, then scales it by gamma and shifts it by beta."""

    def __init__(self, gamma, beta, eps):
        self.gamma, self.beta, self.eps = gamma, beta, eps

    def forward(self, x):
        self.std = np.sqrt(x.var(axis=0) + self.eps)
        self.xhat = (x - x.mean(axis=0)) / self.std
        return self.gamma * self.xhat + self.beta

    def backward(self, dout):
        self.dbeta = dout.sum(axis=0)
        self.dgamma = (dout * self.xhat).sum(axis=0)
        n = len(dout)
        return self.gamma / self.std * (dout - self.dbeta / n - self.xhat * self.dgamma / n)
