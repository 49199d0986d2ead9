apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tahini-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tahini-worker }
  minReplicas: 2
  # Each worker may open 32 connections to Postgres.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
  behavior:
    # A worker that leaves interrupts its runs, and a full read then starts over.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - { type: Pods, value: 1, periodSeconds: 300 }
