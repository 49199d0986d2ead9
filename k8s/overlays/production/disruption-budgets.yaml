apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-auth
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-auth }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-datasets
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-datasets }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-logs
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-logs }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-pipes
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-pipes }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-schedules
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-schedules }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-systems
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-systems }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tahini-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-worker }
