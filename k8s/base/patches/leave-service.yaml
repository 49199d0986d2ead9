apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: hub
          # New connections keep arriving until every node has heard that the pod is leaving.
          lifecycle:
            preStop:
              exec:
                command: [sleep, '5']
