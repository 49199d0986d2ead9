apiVersion: batch/v1
kind: Job
metadata:
  name: tahini-prepare
spec:
  # A Job cannot be changed, so it must be gone before the next version is applied.
  ttlSecondsAfterFinished: 120
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-prepare, app.kubernetes.io/component: migration }
    spec:
      restartPolicy: OnFailure
      containers:
        - name: hub
          args: [prepare]
          resources:
            requests: { cpu: 100m, memory: 192Mi }
            limits: { memory: 1Gi }
